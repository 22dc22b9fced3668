from ruamel.yaml import *
