/* An extension that forgets a Py_DECREF in smooth() and a free() in plan(). */
#include <Python.h>

static void *volatile latest_plan;

static PyObject *smooth(PyObject *module, PyObject *values)
{
    PyObject *copy = PyObject_CallMethod(values, "copy", NULL);

    (void)module;
    return copy ? PyLong_FromSsize_t(PyObject_Length(copy)) : NULL;
}

static PyObject *plan(PyObject *module, PyObject *unused)
{
    (void)module;
    (void)unused;
    latest_plan = calloc(500, sizeof(double));
    Py_RETURN_NONE;
}

static PyMethodDef methods[] = {
    {"smooth", smooth, METH_O, NULL}, {"plan", plan, METH_NOARGS, NULL}, {0}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "extension",
                                 .m_methods = methods};

PyMODINIT_FUNC PyInit_extension(void)
{
    return PyModule_Create(&definition);
}
