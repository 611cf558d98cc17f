from _library import run_stage

run_stage("report")
