"""What a fit by torque needs beside the estimator: its smoothed logs, their meaning, and its base parameters."""
