from yacs.config import CfgNode
