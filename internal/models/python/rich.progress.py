from tqdm import tqdm as track
