# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: drivers/install/cache/store.test.ts
line: 31
title: a changed byte, commit, setting or npm makes another entry
sourceHash: 3fd47d9cd22dad840c395372f712254c4f4161fc470b1f42bbfabeb6002a1415

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: The cache entries for nine different inputs, and for the same input twice.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: A key that leaves out file contents, the commit, an install setting or npm's version.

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
