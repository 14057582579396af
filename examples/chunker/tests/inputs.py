from hypothesis import strategies as st

texts = st.text(alphabet="ab ", max_size=60)
overlaps = st.integers(0, 5)
# A chunk's size is its overlap and this much more.
strides = st.integers(1, 10)
