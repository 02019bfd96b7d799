"""Pictures, the HTML report and video clip export."""
