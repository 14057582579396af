from hypothesis import settings

# The same inputs on every run, so that a green check means the same thing each time.
settings.register_profile("deterministic", derandomize=True, database=None, deadline=None)
settings.load_profile("deterministic")
