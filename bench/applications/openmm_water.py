"""The forces in a box of 1,728 molecules of water after 50 steps with PME. Usage: openmm_water.py opencl|plain RESULT"""

import itertools
import sys

import numpy as np
import openmm

SIDE = 12
SPACING = 0.31  # nm
BOND = 0.1
ANGLE = 1.91

system = openmm.System()
system.setDefaultPeriodicBoxVectors(*(SIDE * SPACING * np.eye(3)))
pairs, bonds, angles = openmm.NonbondedForce(), openmm.HarmonicBondForce(), openmm.HarmonicAngleForce()
pairs.setNonbondedMethod(openmm.NonbondedForce.PME)
pairs.setCutoffDistance(0.9)

random = np.random.default_rng(1)
shape = BOND * np.array([[0, 0, 0], [1, 0, 0], [np.cos(ANGLE), np.sin(ANGLE), 0]])
positions = []
for cell in itertools.product(range(SIDE), repeat=3):
    oxygen, first, second = (system.addParticle(mass) for mass in (16, 1, 1))
    pairs.addParticle(-0.82, 0.3166, 0.65)
    for hydrogen in (first, second):
        pairs.addParticle(0.41, 0.1, 0)
        bonds.addBond(oxygen, hydrogen, BOND, 4e5)
    angles.addAngle(first, oxygen, second, ANGLE, 400)
    for one, other in itertools.combinations((oxygen, first, second), 2):
        pairs.addException(one, other, 0, 1, 0)
    positions.append(SPACING * np.array(cell) + shape @ np.linalg.qr(random.normal(size=(3, 3)))[0])
for force in (pairs, bonds, angles):
    system.addForce(force)

integrator = openmm.VerletIntegrator(0.0005)
context = openmm.Context(system, integrator, openmm.Platform.getPlatformByName("OpenCL" if sys.argv[1] == "opencl" else "CPU"))
context.setPositions(np.concatenate(positions))
integrator.step(50)
forces = context.getState(getForces=True).getForces(asNumpy=True)
np.asarray(forces.value_in_unit(forces.unit), np.float32).tofile(sys.argv[2])
