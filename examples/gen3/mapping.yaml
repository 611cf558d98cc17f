# A Kinova Gen3's log has three torques. This is the one from the motors' currents, which includes their friction.
effort: {field: [TorqueCur1, TorqueCur2, TorqueCur3, TorqueCur4, TorqueCur5, TorqueCur6, TorqueCur7]}
