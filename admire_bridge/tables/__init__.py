"""Any table as people save it; sample sheets and barcodes."""
