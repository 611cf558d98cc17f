# docs/reference.md
from sysid_pipeline import Workspace

workspace = Workspace(".")  # or Workspace.create("my_arm", robot="arm.xml", train=["log.csv"])
summary = workspace.run(on_event=print)  # prints nothing itself
frame = workspace.traces("demo")  # time, joint, chunk, role, command, measured, before, after
problem = workspace.problem("friction", engine="featherstone")
lower, upper = problem.bounds  # each (P,), as are problem.names and problem.initial
candidates = [problem.initial, (lower + upper) / 2]
problem.cost(candidates)  # (B,), inf where a rollout diverged
problem.residuals(candidates)  # (B, R), weighted; their squares sum to the cost
problem.jacobian(problem.initial)  # (R, P), exact in featherstone
solution = problem.solve()  # the solve stage's own search, writing nothing
print(dict(zip(solution.names, solution.values)), workspace.asset, summary["accepted"])
