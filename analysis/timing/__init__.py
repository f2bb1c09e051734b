"""What a log says of its computer's timing."""
