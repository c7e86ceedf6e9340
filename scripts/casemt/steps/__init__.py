"""The workflow's steps. Each is a function from files to files, run by `casemt step MODULE.NAME`."""
