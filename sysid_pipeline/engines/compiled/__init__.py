"""What the two compiled engines share: SIMD lanes, the actuator's steps, the time loop, and the compiler."""
