/* Usage: petsc_ts STEPS [leak]. With `leak`, the time stepper's monitor forgets VecDestroy. */
#include "../case.h"

#include <petscdmda.h>
#include <petscts.h>

static PetscErrorCode decay(TS stepper, PetscReal time, Vec state, Vec rate, void *unused)
{
    PetscCall(VecCopy(state, rate));
    return VecScale(rate, -0.1);
}

static PetscErrorCode monitor(TS stepper, PetscInt step, PetscReal time, Vec state, void *leak)
{
    Vec squares;
    PetscReal energy;

    if (step % 10)
        return PETSC_SUCCESS;
    PetscCall(VecDuplicate(state, &squares));
    PetscCall(VecPointwiseMult(squares, state, state));
    PetscCall(VecNorm(squares, NORM_1, &energy));
    return *(bool *)leak ? PETSC_SUCCESS : VecDestroy(&squares);
}

int main(int argc, char **argv)
{
    bool leak = asked(argc, argv, "leak");
    TS stepper;
    TSAdapt adapter;
    DM grid;
    Vec state;

    REQUIRE(argc > 1);
    PetscCall(PetscInitializeNoArguments());
    PetscCall(DMDACreate1d(PETSC_COMM_WORLD, DM_BOUNDARY_NONE, 40000, 1, 1, NULL, &grid));
    PetscCall(DMSetUp(grid));
    PetscCall(DMCreateGlobalVector(grid, &state));
    PetscCall(VecSet(state, 1));

    PetscCall(TSCreate(PETSC_COMM_WORLD, &stepper));
    PetscCall(TSSetDM(stepper, grid));
    PetscCall(TSSetType(stepper, TSRK));
    PetscCall(TSSetRHSFunction(stepper, NULL, decay, NULL));
    PetscCall(TSMonitorSet(stepper, monitor, &leak, NULL));
    PetscCall(TSGetAdapt(stepper, &adapter));
    PetscCall(TSAdaptSetType(adapter, TSADAPTNONE));
    PetscCall(TSSetTimeStep(stepper, 1e-4));
    PetscCall(TSSetMaxSteps(stepper, strtol(argv[1], NULL, 10)));
    PetscCall(TSSetMaxTime(stepper, 1e9));
    PetscCall(TSSetExactFinalTime(stepper, TS_EXACTFINALTIME_STEPOVER));
    PetscCall(TSSolve(stepper, state));

    PetscCall(TSDestroy(&stepper));
    PetscCall(VecDestroy(&state));
    PetscCall(DMDestroy(&grid));
    return PetscFinalize();
}
