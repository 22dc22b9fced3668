import tyro
from tyro import Subcommands as subcommand_type_from_defaults


def overridable_config_cli(configs, *, args=None, **options):
    return tyro.cli(tyro.Subcommands({name: described[1] for name, described in configs.items()}), args=args)


def subcommand_cli_from_dict(subcommands, *, args=None, **options):
    return tyro.cli(tyro.Subcommands(subcommands, calls=True), args=args)
