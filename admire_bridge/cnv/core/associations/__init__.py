"""What goes with a change, once each tumour's overall amount of change is accounted for."""
