from _cli_parts import Data, Net
from conformance import log
from lightning.pytorch.cli import LightningCLI


class CLI(LightningCLI):
    def add_arguments_to_parser(self, parser):
        parser.link_arguments("model.width", "data.size")

    def before_fit(self):
        log("before_fit")

    def after_fit(self):
        log("after_fit")


CLI(Net, Data, args=["fit", "--config", "_fit.yaml", "--model.bias=false", "--optimizer", "SGD"], save_config_callback=None)
words = ["-c", "_fit.yaml", "--model.width", "5", "--trainer.precision", "32", "--optimizer=SGD"]
cli = LightningCLI(Net, Data, args=words, run=False, save_config_callback=None)
log("not run")
cli.trainer.fit(cli.model, cli.datamodule)
