/* An extension that forgets a Py_DECREF in smooth() and a free in plan(). */
#include <Python.h>

static void *volatile latest_plan;

static PyObject *smooth(PyObject *module, PyObject *array)
{
    PyObject *bytes = PyObject_CallMethod(array, "tobytes", NULL);
    const double *values = (const double *)PyBytes_AsString(bytes);
    double sum = 0;

    for (size_t i = 0; i < PyBytes_Size(bytes) / sizeof *values; i++)
        sum += values[i];
    return PyFloat_FromDouble(sum);
}

static PyObject *plan(PyObject *module, PyObject *unused)
{
    latest_plan = calloc(500, sizeof(double));
    Py_RETURN_NONE;
}

static PyMethodDef methods[] = {{"smooth", smooth, METH_O}, {"plan", plan, METH_NOARGS}, {0}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "ext", NULL, -1, methods};

PyMODINIT_FUNC PyInit_ext(void)
{
    return PyModule_Create(&definition);
}
