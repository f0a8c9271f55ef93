"""engine: build your own autograd, in ten stages

This file grows into an engine that trains a neural network. Each stage is a few lines.

1. Find "Stage 1" below, and write what it asks for.
2. Run `python engine.py` to see it work.
3. Run `arcgrad exercise check engine.py`. It shows how far you are, and draws your own graph.

If you are stuck, each stage has hints at the end of this file. Read one at a time.
Use only Python and NumPy: importing an engine does not count.
"""

import numpy as np


class Value:
    """A number that remembers how it was made."""

    # Stage 1: a Value that remembers
    # Keep `data` (the number), `_prev` (a set of the Values that it was made from) and `_op` (the
    # name of the op that made it). Add `grad`, which starts at 0: one day it will say how fast
    # the final result changes when this number does.

    def __init__(self, data, _prev=(), _op=""):
        self._backward = lambda: None  # for stage 3: a leaf has nothing to send back
        raise NotImplementedError("keep data, grad, _prev and _op")

    def __repr__(self):
        return f"Value(data={self.data}, grad={self.grad})"

    # Stage 2: + and ×
    # Python turns a + b into a.__add__(b). Return a new Value, `out`, that remembers both inputs
    # and its op: "+" or "*".

    def __add__(self, other):
        raise NotImplementedError("write __add__")

    def __mul__(self, other):
        raise NotImplementedError("write __mul__")

    # Stage 3: one step back, by hand
    # In __add__ and in __mul__, give `out` a function that sends its gradient one step back.
    # By the chain rule, each input's share is out.grad × ∂out/∂input.
    #
    #     def _backward():
    #         ...  # give self.grad and other.grad their shares
    #
    #     out._backward = _backward

    # Stage 4: the order of the walk
    # Do for a whole graph what you did by hand. Start this Value's gradient at 1. Then call each
    # node's _backward() once, and only after those of all the nodes that were made from it.

    def backward(self):
        raise NotImplementedError("write backward")

    # Stage 5: forks
    # A Value that is used twice gets a share from each use, and its gradient is their sum.
    # There is no new method to write. Does your engine get x * x right?

    # Stage 6: powers, division, and numbers on the left
    # Write x ** n for a plain number n, and call its op f"**{n}". Let + and × take a plain number
    # too, as in x + 1. The other seven need no new rule: each is one line, made of +, × and **.

    def __pow__(self, n):
        raise NotImplementedError("write __pow__, for x ** n")

    def __neg__(self):
        raise NotImplementedError("write __neg__, for -x")

    def __sub__(self, other):
        raise NotImplementedError("write __sub__, for x - y")

    def __truediv__(self, other):
        raise NotImplementedError("write __truediv__, for x / y")

    def __radd__(self, other):
        raise NotImplementedError("write __radd__, for 2 + x")

    def __rmul__(self, other):
        raise NotImplementedError("write __rmul__, for 2 * x")

    def __rsub__(self, other):
        raise NotImplementedError("write __rsub__, for 2 - x")

    def __rtruediv__(self, other):
        raise NotImplementedError("write __rtruediv__, for 2 / x")

    # Stage 7: tanh and exp
    # Two ops of one input, called "tanh" and "exp". Compute them with np.tanh and np.exp.

    def tanh(self):
        raise NotImplementedError("write tanh")

    def exp(self):
        raise NotImplementedError("write exp")

    # These two wait for stage 10. Stage 8 comes next, below.

    def sum(self):
        raise NotImplementedError("write sum")

    def __matmul__(self, other):
        raise NotImplementedError("write __matmul__, for A @ B")


# Stage 8: a neuron
# Your engine is done: from here on it finds every gradient for you.
# σ(x) = 1 / (1 + e⁻ˣ), and a neuron computes activation(w₁x₁ + w₂x₂ + … + b).


def sigmoid(x):
    raise NotImplementedError("write sigmoid")


class Neuron:
    def __init__(self, weights, bias, activation=None):
        """Make a Value of each weight, and of the bias. `activation` is a function, or None."""
        raise NotImplementedError("write Neuron.__init__")

    def __call__(self, xs):
        """The output for a list of inputs, which are numbers or Values."""
        raise NotImplementedError("write Neuron.__call__")

    def parameters(self):
        """A list of the weights, and then the bias."""
        raise NotImplementedError("write Neuron.parameters")


# Stage 9: training the 2-3-1 network
# From a student's classes attended and project hours, it learns to predict the final score.

X, Y = [[4, 5], [2, 1], [5, 8]], [90, 20, 95]


def network():
    """The lecture's network, untrained: a list of layers, each a list of neurons."""
    hidden = [
        Neuron([-0.8, 1.4], -5.2, sigmoid),
        Neuron([-0.2, -1.5], 3.9, sigmoid),
        Neuron([-0.8, 0.4], 0.7, sigmoid),
    ]
    return [hidden, [Neuron([72.5, 73.7, 65.6], -10)]]


def predict(layers, xs):
    """Each layer's outputs are the next one's inputs. Return the last layer's one output."""
    raise NotImplementedError("write predict")


def loss(layers, X, Y):
    """The mean of (prediction − y)² over all the rows, as a Value."""
    raise NotImplementedError("write loss")


def train(layers, X, Y, lr, steps):
    """`steps` times: find the loss's gradients, and move each parameter by −lr × its gradient."""
    raise NotImplementedError("write train")


# Stage 10: arrays, with broadcasting
# Let `data` be a NumPy array, so that one node does the work of many. A gradient has the shape
# of its value. In a matrix + a row, NumPy uses the row many times over: that is a fork.
# Write `unbroadcast`, and use it in the rules of + and ×. Then write, in Value, `sum` (op "sum",
# of all the entries) and `__matmul__` (op "@", of two matrices).


def unbroadcast(grad, shape):
    """Sum `grad` over each axis along which an array of this shape was stretched."""
    raise NotImplementedError("write unbroadcast")


# ── Something to run after each stage, and its hints ─────────────────────────────────────────────


def stage_1():
    """1. Four lines, each like `self.data = data`.
    2. `_prev` arrives as a tuple, and `set(_prev)` makes a set of it.
    """
    a = Value(2.0)
    b = Value(4.0, (a,), "double")
    show("b.data", b.data, 4)
    show("the number that b was made from", next(iter(b._prev)).data, 2)


def stage_2():
    """1. The numbers are self.data and other.data. Leave both as they are.
    2. out = Value(the new number, (self, other), "+")
    """
    a, b, c = Value(2.0), Value(-3.0), Value(10.0)
    L = a * b + c
    show("a × b + c", L.data, 4)
    show("how many inputs it has", len(L._prev), 2)


def stage_3():
    """1. If a grows by a little, how much does a + b grow? And a × b?
    2. So + hands out.grad to both inputs, and × multiplies it by the other input's number.
    3. Read out.grad inside _backward, not before: when `out` is made, it is still 0.
    """
    a, b, d = Value(2.0), Value(-3.0), Value(4.0)
    c = a + b
    L = c * d
    L.grad = 1.0
    L._backward()
    show("after one step, ∂L/∂c", c.grad, 4)
    c._backward()
    show("after two steps, ∂L/∂a", a.grad, 4)


def stage_4():
    """1. First list the nodes so that each comes after its inputs. Then go through it backwards.
    2. Write visit(node): visit each node in node._prev, and only then append node to the list.
    3. A node can be reached by two ways. Keep a set of those that you have seen, and skip them.
    """
    a, b, c, d = Value(2.0), Value(-3.0), Value(10.0), Value(-2.0)
    L = (a * b + c) * d
    L.backward()
    show("∂L/∂a", a.grad, 6)
    show("the same, by nudging a", (((2.000001 * -3 + 10) * -2) - L.data) / 0.000001, 6)


def stage_5():
    """1. In x * x, `self` and `other` are the same Value. Follow your _backward line by line.
    2. What does the second share do to the first? One character mends it.
    """
    x = Value(3.0)
    (x * x + x).backward()
    show("the slope of x² + x at 3", x.grad, 7)


def stage_6():
    """1. The derivative of xⁿ is n·xⁿ⁻¹. There is one input, and a tuple of one is (self,).
    2. Begin + and × with: other = other if isinstance(other, Value) else Value(other)
    3. −x is x × −1, x − y is x + (−y), and x / y is x × y⁻¹.
    4. For 2 - x, Python calls x.__rsub__(2): `self` is the one on the right.
    """
    x = Value(0.0)
    for _ in range(50):
        L = (3 - x) ** 2 / 2
        x.grad = 0.0
        L.backward()
        x.data -= 0.3 * x.grad
    show("descent finds the lowest point of (3 − x)² / 2 at", x.data, 3)


def stage_7():
    """1. Start from your __pow__, which has one input too.
    2. tanh′ = 1 − tanh², and exp′ = exp. Both are quickest to write with out.data.
    """
    x, same = Value(0.8), Value(0.8)
    x.tanh().backward()
    e = (2 * same).exp()
    ((e - 1) / (e + 1)).backward()
    show("the slope of tanh at 0.8", x.grad, 0.559055)
    show("the same, with tanh made from exp", same.grad, 0.559055)


def stage_8():
    """1. Stay with Values throughout. Whatever you compute from .data is cut off from the graph.
    2. Make the weights into Values once, in __init__, so that their gradients can be found again.
    3. sum((w * x for w, x in zip(weights, xs)), bias) starts its sum from the bias.
    """
    neuron = Neuron([-0.8, 1.4], -5.2, sigmoid)
    z = neuron([4, 5])
    z.backward()
    show("z", z.data, 0.197816)
    show("∂z/∂w₁", neuron.parameters()[0].grad, 0.63474)


def stage_9():
    """1. In predict: xs = [neuron(xs) for neuron in layer], for each layer in turn.
    2. In train, each step makes a new loss, calls backward(), and changes each parameter's .data.
    3. Gradients add up, as stage 5 wanted. So what must happen to them before each backward()?
    """
    layers = network()
    show("the loss at first", loss(layers, X, Y).data, 2433.36)
    train(layers, X, Y, lr=1e-5, steps=2000)
    show("after 2000 steps", loss(layers, X, Y).data, 4.8946)
    show("the prediction for a student who scored 90", predict(layers, X[0]).data, 86.8348)


def stage_10():
    """1. NumPy adds axes in front, and stretches axes of length 1. Undo both, in that order.
    2. grad.sum(axis=0) takes one away in front. grad.sum(axis=i, keepdims=True) leaves length 1.
    3. np.shape(x) and np.ndim(x) take plain numbers too, so your earlier stages keep working.
    4. Each entry of a sum has slope 1: out.grad * np.ones_like(self.data).
    5. For A @ B, the shares are out.grad @ B.T and A.T @ out.grad. Check their shapes.
    """
    W1 = Value(np.array([[-0.8, -0.2, -0.8], [1.4, -1.5, 0.4]]))
    b1 = Value(np.array([-5.2, 3.9, 0.7]))
    W2, b2 = Value(np.array([[72.5], [73.7], [65.6]])), Value(-10.0)
    rows, scores = Value(np.array(X, float)), Value(np.array([Y], float).T)
    J = ((sigmoid(rows @ W1 + b1) @ W2 + b2 - scores) ** 2).sum() / 3
    J.backward()
    show("stage 9's loss, in one line", J.data, 2433.36)
    show("∂J/∂w₁₁", W1.grad[0, 0], -2067.75)


def show(what, got, wanted):
    if not np.isclose(got, wanted, rtol=1e-5):
        raise SystemExit(f"  {what}: {got:.6g}, but should be {wanted}")
    print(f"  {what}: {got:.6g}")


# For the marker, which uses its own copy of what follows.
NUMBER = 16


def parts(work):
    from demos.exercises import stages

    return stages.parts(work)


if __name__ == "__main__":
    try:
        for stage in range(1, 11):
            print(f"Stage {stage}")
            globals()[f"stage_{stage}"]()
    except NotImplementedError as next_thing:
        print(f"  Next: {next_thing}")
