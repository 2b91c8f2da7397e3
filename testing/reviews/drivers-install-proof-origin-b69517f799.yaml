# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: drivers/install/proof/origin.test.ts
line: 48
title: what the logs do not show is not proved
sourceHash: 5e141b7a033e0637998a5d7f9f8df81dce6d9855e8fd711700bf2a0e7180c52e

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: The error for four incomplete pairs of logs.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: Taking an empty or cut log as proof that nothing came from elsewhere.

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
