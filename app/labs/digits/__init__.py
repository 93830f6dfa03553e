"""More, made, cleaner and prepared data: four experiments on one small digit classifier."""
