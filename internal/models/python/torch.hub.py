import _network


def load(repo_or_dir, model, *args, **kwargs):
    return _network.create(model)
