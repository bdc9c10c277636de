"""What must hold for any assembly of jointed solids. tests/standalone/assemblies.py tries more."""

from itertools import permutations

import pytest
from assemblies import JOINTS, assemble, driven, faults, free, opening, passive, sinking, twins

SEEDS = range(12)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_passive_assembly_gains_no_energy(seed):
    assert not faults(passive(seed))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_free_assembly_keeps_its_momenta(seed):
    assert not faults(free(seed))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_driven_assembly_stays_within_the_walls_and_flings_nothing(seed):
    assert not faults(driven(seed))


@pytest.mark.parametrize("seed", SEEDS)
def test_twins_of_an_assembly_step_alike(seed):
    assert not faults(twins(seed))


@pytest.mark.parametrize("family", ["passive", "free", "driven"])
def test_assemblies_start_clear_and_with_their_joints_satisfied(family):
    for seed in SEEDS:
        assembly = assemble(seed, family)
        assert opening(assembly) < 1e-9
        assert sinking(assembly) == 0
        for a, b in permutations(assembly.scene.solids, 2):
            discs = [(spot, radius) for spot, radius in assembly.discs if spot.body is a]
            assert min(b.distance_to(*spot.place()) - radius for spot, radius in discs) > 1


@pytest.mark.parametrize("family", ["passive", "driven"])
def test_the_seeds_have_every_kind_of_joint(family):
    kinds = {joint.kind for seed in SEEDS for joint in assemble(seed, family).scene.joints}
    assert kinds == set(JOINTS)
