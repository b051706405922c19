"""The plots and the pages of the results whose rows are genes."""
