# @package recordings.demo
path: data/simulated/demo.mcap
simulate: data/panda/scenario.yaml  # the `generate` stage writes the log from this
mapping: data/panda/topic_map.yaml
chunks:  # seconds from the first sample
  - {name: train, role: train, excitation: multisine, start: 1.5, end: 21.5}
  - {name: validation, role: validation, excitation: other_multisine, start: 21.5, end: 33.5}
