# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: e2e-tests/released/released.int.test.ts
line: 25
title: the released files and the example projects are unchanged
sourceHash: fc5411db60d88e0f24c3d04d790ace8ae9260afcf4dda7c38930ed7b8087d5c2

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: The digest of each released file, and any file that has none.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: Editing a released file to make a test of compatibility pass.

# How is it kept apart from other tests and the machine, and what cleans up after it?
isolation: It only reads the checkout.

# "sound", or "weak" if it would pass although what its title promises is broken, or if it leaks.
verdict: sound

# Who reviewed it?
reviewer: Claude

# "person", or "model" if a language model gave these answers.
labelledBy: model

# Anything else, such as what should change. This one may stay empty.
notes:
