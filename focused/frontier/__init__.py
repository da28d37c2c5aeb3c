"""Which link goes next?"""
