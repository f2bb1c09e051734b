"""What is shown: screens as plain data, and pictures."""
