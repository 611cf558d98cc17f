"""Every threshold of selection, acceptance and the verdicts, each with its unit and its evidence."""

# Selection. A gain or a price is the natural logarithm of a ratio of squared errors, averaged over the joints.

# Independent errors in one joint's misfit, however long the log: a misfit depends on the joint's state, so more of the
# same motion repeats it. With 10, the intervals from two halves of a real robot's logs overlap as often as they should.
# The search counts them from the autocorrelation, but trusts that rough count only within a factor of two of this.
PATTERNS = 10.0
# The price of a family that most robots need, such as a delay. Effects that gained less on the public robots' training
# logs gained nothing on their other logs.
USUAL_PRICE = 0.05
# The price of saying that the set-up is otherwise than the user gave it, such as a tilted base. A true case halves the
# error or better, whereas these families can imitate an error in the links' weights.
SET_UP_PRICE = 0.35
# The factor by which a converged fit may gain more than its forecast. On the public robots it was at most about 4.
FORECAST_SHORTFALL = 4.0
# Stretches of equal length for cross-validation. A standard error from 24 is itself good to about 15%.
FOLDS = 24
# Of the cost: a smaller fall ends a trial's descent. It is under a tenth of the lowest price.
CONVERGED = 0.003
# Of the cost, that a limit or a tilt must remove to be kept at all. One at the edge of the motion fits this much noise.
IDLE = 0.005
# Of the squared error around the contacts, that a surface must remove. Pushes that only resemble contacts leave more.
SURFACE_EXPLAINS = 0.5
# Times the median window's error, beyond which a window on the ground is a stumble. Under the true model, about one in
# twenty of a simulated walk's windows passes this, where a foot scuffs.
STUMBLE = 3.0
# Standard deviation of a logarithm: no two motors are taken to be more alike than this.
LIKE_MOTORS = 0.1
# Of their value, by which like motors may differ where a log cannot show it. A real Go2's frictions differ about so.
SIBLINGS_DIFFER = 0.4

# Acceptance and verdicts.

# An interval's reach over its value, beyond which the value is `weak`. A convention: its first digit is then in doubt.
WIDE = 0.25
# Times the cost of white noise, that filtered noise alone was seen to leave in simulated logs.
NOISE_ALLOWANCE = 25.0
# Times the noise: an error this small is as good as none. Noise is itself estimated only to a factor of about two.
NEAR_NOISE = 3.0
# Of the error of a guess that needs no model, by role. Public logs of real robots leave 0.02 to 0.6; commands that are
# mistaken for positions leave 1 or more.
UNEXPLAINED = {"train": 0.75, "validation": 0.9}
# Of the error of holding a joint still: a replay that leaves more explains under half of its variance.
NO_BETTER_THAN_STILL = 0.7
# Of the error of the source's values, by which a joint's may grow before its fit counts as harmful.
WORSE_THAN_SOURCE = 1.25
# Of a motor's limit. Friction was at most 0.2 of it on the public robots, and was all of it on a leg taken to hang.
MOST_FRICTION = 0.6
# Standard deviations of its prior, beyond which a value is no error of the model but a fault of the set-up. For a
# centre of mass that is 6 cm, and for an encoder's zero 0.6 rad.
IMPLAUSIBLE = 12.0
# Standard deviations within which a prior holds in full. Beyond, the model is plain wrong there, and its prior fades.
AS_ASSUMED = 3.0
# The correlation of two motors' errors in gain. With none, twelve motors would claim to know their mean to 3% though a
# flat battery or a wrong torque constant weakens them all. A half says that both kinds of error are as likely.
SHARED_GAIN_ERROR = 0.5
# Of the best plausible model's cost. An implausible one that leaves less has found most of the error: half its size.
WRONG_SET_UP = 0.25

# Drift.

# The chance that an unchanged robot shows any change. A convention, which suits a nightly job.
FALSE_ALARMS = 0.01
# Of a value: a smaller change is not reported, however sure. Real friction varies this much as a motor warms.
LEAST_CHANGE = 0.1
