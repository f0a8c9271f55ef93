import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import autodiff as ad
from tests.autodiff.programs import programs


@settings(max_examples=150)
@given(st.one_of(programs(), programs(scalars_only=True)), st.integers(1, 3))
def test_compiled_equals_eager_on_numbers_it_was_not_recorded_with(program, how_many):
    params = [ad.Value(x) for x in program.inputs[:how_many]]
    arguments = program.inputs[how_many:]

    def f(*arguments):
        return program.run(ad, [*params, *map(ad.Value, arguments)])

    compiled = ad.compile(f)
    for scale in (1.0, -0.7):
        arguments = [x * scale for x in arguments]
        for p in params:
            p.data *= scale
            p.zero_grad()
        loss = f(*arguments)
        loss.backward()
        once = [np.copy(p.grad) for p in params]
        np.testing.assert_allclose(compiled(*arguments), loss.data, rtol=1e-9, atol=1e-9)
        for p, grad in zip(params, once):
            np.testing.assert_allclose(p.grad, 2 * grad, rtol=1e-9, atol=1e-9, strict=True)
