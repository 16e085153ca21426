"""Work out the labels, the input columns and the task from decoded tables and images."""
