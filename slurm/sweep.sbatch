#!/bin/bash
# A whole study in one allocation, without a site file: sbatch slurm/sweep.sbatch
#SBATCH --nodes=4
#SBATCH --exclusive
#SBATCH --time=1:00:00

# No srun in front: sweep finds the allocation, and starts each case in it.
build/scalelab sweep examples/cluster.toml --out out/cluster
