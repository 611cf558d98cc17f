"""What is wrong with a log or a setup, found before solving. Each check yields `Finding`s."""
