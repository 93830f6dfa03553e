"""A digit model's weights, into PyTorch and back."""

import torch


def linear_layers(module):
    return module[0], module[2]


def to_torch(model):
    width, hidden, classes = model.net.sizes
    nn = torch.nn
    module = nn.Sequential(nn.Linear(width, hidden), nn.ReLU(), nn.Linear(hidden, classes))
    with torch.no_grad():
        for layer, W, b in zip(linear_layers(module), model.net.W, model.net.b, strict=True):
            layer.weight.copy_(torch.tensor(W.T))
            layer.bias.copy_(torch.tensor(b))
    return module


def copy_back(module, model):
    for layer, W, b in zip(linear_layers(module), model.net.W, model.net.b, strict=True):
        W[:], b[:] = layer.weight.detach().numpy().T, layer.bias.detach().numpy()
