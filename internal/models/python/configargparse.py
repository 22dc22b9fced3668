from argparse import *

ArgParser = ArgumentParser
