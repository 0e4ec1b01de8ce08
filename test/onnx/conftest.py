from pathlib import Path

import pytest
from arena import Arena


def pytest_addoption(parser):
    parser.addoption("--library", type=Path, required=True, help="the path of libcsl_c.so")
    parser.addoption("--gpu", action="store_true", help="run on the GPU, which needs PyTorch")


@pytest.fixture
def arena(request):
    return Arena(request.config.getoption("library"), request.config.getoption("gpu"))
