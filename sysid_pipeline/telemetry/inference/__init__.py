"""Work out a log's mapping from its numbers. `draft` is the way in, and docs/logs.md describes the method.

groups     columns that belong together, by the shape of their names or by a recorder's known layout
clock      which column is the time
sample     a few thousand rows of every column on one clock, and how the columns relate
computed   which columns are worked out from others
relations  how like a velocity and a command each column is
roles      which group is the position, which the command and which the velocity
efforts    which group follows the robot's dynamics
angles     the positions' unit
joints     which column is which joint
choose_*   the steps that decide each of those, and record their `doubts`
entries    all of that as a mapping
"""
