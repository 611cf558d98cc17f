"""How Isaac Sim's RunSpec names our families and settings."""

SCHEMA_VERSION = 2
SCALED = {"joint_friction": "friction", "joint_stiffness": "stiffness", "joint_damping": "damping", "link_mass": "mass"}
ABSOLUTE = {"joint_armature": "armature", "joint_integral_gain": "integral", "actuator_command_delay_seconds": "delay"}
# To our family and the component of it.
LIMIT_SCALES = {"joint_limit_lower_scale": ("limits", "lower"), "joint_limit_upper_scale": ("limits", "upper")}
COM_OFFSETS = {f"link_com_offset_{axis}": ("com", axis) for axis in "xyz"}
INERTIA = "link_inertia_log_cholesky"

OPTIMIZERS = {
    "auto": "auto",
    "levenberg_marquardt": "levenberg_marquardt",
    "cma_es": "cma_es",
    "bayesian": "bayesian",
    "gradient_descent": "adam",
}
SOLVER_KEYS = {
    "cma_es": {"cma_population_size": "population", "cma_sigma": "step", "cma_seed": "seed"},
    "bayesian": {"bo_batch_size": "population", "bo_seed": "seed"},
    "adam": {"gd_learning_rate": "step", "gd_num_restarts": "restarts", "gd_seed": "seed"},
}
WEIGHTS = {
    "position_weight": "position",
    "velocity_weight": "velocity",
    "torque_weight": "effort",
    "end_effector_pose_weight": "pose",
}
DEFAULT_WEIGHTS = {"position_weight": 1.0, "velocity_weight": 1.0, "torque_weight": 0.0}
# The flag of `parameters.space` that offers the parameters whose type starts so.
SPACE_FLAGS = {
    "include_com_offsets": "link_com_offset",
    "include_joint_limit_scales": "joint_limit",
    "include_command_delay": "actuator_command_delay",
}
INTERPOLATION = {"zero_order_hold": "hold", "linear": "interpolate"}
