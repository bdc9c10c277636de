"""What `import verletcli` offers. The command line uses nothing else."""
