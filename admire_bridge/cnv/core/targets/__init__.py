"""Independent focal loci, and the genes that each of them is most likely about."""
