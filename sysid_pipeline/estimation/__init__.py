"""From a robot and its recordings to fitted values, their posterior and a verdict. docs/method.md has the equations.

    dataset.py        the robot and its chunks, ready to be replayed
    terms/            the values that can be fitted, with their bounds and priors
    residuals/        a replay against its log
    noise.py          how much a residual can say
    least_squares.py  the objective, which optimizers/ minimise
    linear_model.py   the objective to first order about one fit
    outliers/         stretches in which an outside force acts
    search/           which effects the log supports; halves.py tests them on unlike parts of the data
    fit.py            one phase, from its opened values to its solution
    posterior.py      intervals and draws
    verdict.py        whether the result explains the logs; gate.py adds the user's own rules
    calibration/      the same for a geometry, from poses of the tool

Nothing here knows a workspace. The stages and `sysid_pipeline.identify` call the same functions.
"""
