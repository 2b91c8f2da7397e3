# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: e2e-tests/released/released.int.test.ts
line: 173
title: the floors and the time baseline > pass the repository that they were written for
sourceHash: 93237f68800ad88967f816ec563d2d7104bc7c039d96d6e818d4859f6cc941d2

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: The verdict, the excused breaches and the floors for released files.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: Ignoring an old baseline or old floors, and passing for that reason.

# How is it kept apart from other tests and the machine, and what cleans up after it?
isolation: It works in temporary folders, which are removed when the test finishes.

# "sound", or "weak" if it would pass although what its title promises is broken, or if it leaks.
verdict: sound

# Who reviewed it?
reviewer: Claude

# "person", or "model" if a language model gave these answers.
labelledBy: model

# Anything else, such as what should change. This one may stay empty.
notes:
