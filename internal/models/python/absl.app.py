import _host


def run(main, *args, **kwargs):
    return main(_host.argv())
