"""The thresholds of acceptance and of the verdicts, each with its unit and its evidence."""

# An interval's reach over its value, beyond which the value is `weak`. A convention: its first digit is then in doubt.
WIDE = 0.25
# Independent errors in one joint's misfit over one recording. With 10, the intervals of the real robots' two halves
# overlap as often as they should.
PATTERNS = 10.0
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
# Standard deviations within which a value that the search added is taken to have come from its assumption's prior.
AS_ASSUMED = 3.0
# Of the best plausible model's cost. An implausible one that leaves less has found most of the error: half its size.
WRONG_SET_UP = 0.25
