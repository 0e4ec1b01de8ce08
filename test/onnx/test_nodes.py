"""ONNX's node tests, with their own tolerances, for every operator that csl has."""

import warnings

import numpy as np
import onnx
import pytest
from arena import DLPACK_CODES
from nodes import OPERATORS, TAKE_ALL_OUTPUTS, LeftOut, leave_out_if
from onnx.backend.test.case.node import collect_testcases
from onnx.backend.test.runner import Runner

with warnings.catch_warnings(action="ignore"):  # Some cases overflow on purpose.
    CASES = [
        case
        for case in collect_testcases()
        if "_expanded" not in case.name  # The same data, through a graph of other operators.
        and len(case.model.graph.node) == 1
        and case.model.graph.node[0].op_type in OPERATORS
    ]


def as_array(value):
    if isinstance(value, onnx.TensorProto):
        value = onnx.numpy_helper.to_array(value)
    leave_out_if(not isinstance(value, np.ndarray | np.generic), "sequences and optionals")
    leave_out_if(value.dtype.name not in DLPACK_CODES, "dtypes that csl lacks")
    return np.asarray(value)


def attributes_of(node):
    values = {item.name: onnx.helper.get_attribute_value(item) for item in node.attribute}
    return {
        key: value.decode() if isinstance(value, bytes) else value for key, value in values.items()
    }


def run_case(case, arena):
    (node,) = case.model.graph.node
    ((given, expected),) = case.data_sets
    arrays = iter([arena.holding(as_array(value)) for value in given])
    inputs = [next(arrays) if name else None for name in node.input]
    # That leaves out LayerNormalization's optional statistics, which are for training.
    takes_all = node.op_type in TAKE_ALL_OUTPUTS
    expected = [as_array(value) for value in (expected if takes_all else expected[:1])]
    outputs = [arena.empty(value.shape, value.dtype) for value in expected]
    with arena.running():
        run = OPERATORS[node.op_type]
        run(arena, outputs if takes_all else outputs[0], *inputs, **attributes_of(node))
    Runner.assert_similar_outputs(expected, outputs, case.rtol, case.atol)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_node(case, arena):
    try:
        run_case(case, arena)
    except LeftOut as reason:
        pytest.skip(str(reason))


def test_every_operator_has_cases():
    assert {case.model.graph.node[0].op_type for case in CASES} == set(OPERATORS)
