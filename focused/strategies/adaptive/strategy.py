from focused.strategies.shark import Shark


class Adaptive(Shark):
    pass
