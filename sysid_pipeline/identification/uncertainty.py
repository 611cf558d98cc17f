"""How well the things that a fit takes as given are known."""

from sysid_pipeline.fitting.settings import NotNegative
from sysid_pipeline.support.settings import Settings


class Uncertainty(Settings):
    """The config's `robot.uncertainty`: a standard deviation for each assumption. 0 says that it is known."""

    mass: NotNegative = 0.1  # of each link's
    com: NotNegative = 0.005  # m, along each axis
    gain: NotNegative = 0.12  # of the effort that each motor delivers
    friction: NotNegative = 1.0  # of the model's value, where it is not fitted; and so the next three
    viscous: NotNegative = 1.0
    armature: NotNegative = 1.0
    damping: NotNegative = 1.0
    delay: NotNegative = 0.01  # s
    clock: NotNegative = 0.02  # of the rate of the log's clock
    period: NotNegative = 0.004  # s between the controller's updates, about a mean of as much
    step: NotNegative = 0.35  # of the error of the time step, about a mean of half of it
    velocity_lag: NotNegative = 0.003  # s by which a filter delays the logged velocity
    effort_lag: NotNegative = 0.003  # s, the same for effort
    laws: NotNegative = 0.005  # of every value, since no joint follows the simulator's laws of friction exactly
    logging: NotNegative = 0.25  # of the commands' period in the log, by which they were logged late
