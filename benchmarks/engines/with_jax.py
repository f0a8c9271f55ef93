import jax
import jax.numpy as jnp

from benchmarks.problems import Network

jax.config.update("jax_enable_x64", True)


def compiled_arrays(net: Network):
    params = [
        (jnp.array(weight.T), jnp.array(bias)) for weight, bias in zip(net.weights, net.biases)
    ]
    X, y = jnp.array(net.X), jnp.array(net.y)
    activation = getattr(jax.nn, net.activation)

    def loss_of(params, X, y):
        h = X
        for weight, bias in params:
            z = h @ weight + bias
            h = activation(z)
        if net.classifies:
            return -jnp.mean(jnp.take_along_axis(jax.nn.log_softmax(z), y[:, None], axis=1))
        return jnp.mean((z - y) ** 2)

    @jax.jit
    def update(params, X, y):
        loss, grads = jax.value_and_grad(loss_of)(params, X, y)
        return jax.tree.map(lambda p, g: p - net.lr * g, params, grads), loss

    def step():
        nonlocal params
        params, loss = update(params, X, y)
        return loss

    return step
