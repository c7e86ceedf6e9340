"""The machine that a job runs on: its devices, disks and processes."""
