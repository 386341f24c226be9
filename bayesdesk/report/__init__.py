"""Reports, figure files and R scripts. Each is made as bytes; the caller writes the file."""
