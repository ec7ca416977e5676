#!/bin/sh
# Usage: water.sh STEPS. Prepares water.tpr, a box of water for GROMACS.
set -e
printf '#include "oplsaa.ff/forcefield.itp"\n#include "oplsaa.ff/spce.itp"\n' >topol.top
printf '[ system ]\nWater\n[ molecules ]\n' >>topol.top
cat >water.mdp <<END
nsteps = $1
dt = 0.001
coulombtype = PME
rcoulomb = 0.8
rvdw = 0.8
nstxout-compressed = 100
nstenergy = 50
END
gmx -quiet solvate -cs spc216.gro -box 1.86206 -o water.gro -p topol.top
gmx -quiet grompp -f water.mdp -c water.gro -p topol.top -o water.tpr -maxwarn 2
