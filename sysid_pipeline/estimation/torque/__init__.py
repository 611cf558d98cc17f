"""A log that is fitted by torque, made ready for the estimator: smoothed, and with its effort's meaning settled."""
