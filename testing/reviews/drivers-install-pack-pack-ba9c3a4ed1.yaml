# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: drivers/install/pack/pack.test.ts
line: 77
title: mistakes are named before anything is installed > a bin that a ready-made tarball lacks
sourceHash: 39f15d774826abe058c0871074bd29922b8b46a95fefbbc8e8438c15711dd5c7

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: The kind and the sentence of the problem from packing.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: Accepting a tarball whose bin is not in it, or calling that a usage error.

# How is it kept apart from other tests and the machine, and what cleans up after it?
isolation: It has its own sandbox and temporary folders, which are cleared when the test finishes.

# "sound", or "weak" if it would pass although what its title promises is broken, or if it leaks.
verdict: sound

# Who reviewed it?
reviewer: Claude

# "person", or "model" if a language model gave these answers.
labelledBy: model

# Anything else, such as what should change. This one may stay empty.
notes:
