<?xml version='1.0' encoding='UTF-8'?>
<!-- Invented cases: model-written and model-labelled. No clinician reviewed them. They describe no real patient.
     Labels in archehr-qa_key.json: essential (needed to answer), supplementary (helpful context), not-relevant (neither). -->
<annotations>
    <case id="demo-1">
        <clinical_specialty>Gastroenterology</clinical_specialty>
        <patient_narrative>I went to the hospital because I felt faint and my stools had turned black. They told me I must never take my naproxen again, but it is the only thing that helps my knees. Why do I have to stop it, and what can I take instead?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="172">Why do I have to stop it, and what can I take instead?</phrase>
        </patient_question>
        <clinician_question>Why was naproxen stopped, and what can she take for knee pain instead?</clinician_question>
        <note_excerpt>
The patient is a 67-year-old woman who came in after three days of black stools and dizziness. Her hemoglobin was 6.9, and she received two units of blood. An endoscopy found a bleeding stomach ulcer, which was closed with two clips. The ulcer was attributed to daily naproxen, which weakens the stomach lining. Tests for the ulcer-causing bacterium H. pylori were negative. It was stopped permanently because further use could make the ulcer bleed again. She will take pantoprazole for eight weeks to help the ulcer heal.

Her blood pressure tablet was stopped for two days and then restarted. She was eating normally by the third day. She received her yearly flu vaccine.

For her knee arthritis, she can take acetaminophen, up to 3 grams a day. She was also referred for physical therapy and a steroid injection. An old scar on the left knee is from a childhood fall. She went home with her daughter. Her blood count will be checked in one week.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="94">The patient is a 67-year-old woman who came in after three days of black stools and dizziness.</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="95" length="60">Her hemoglobin was 6.9, and she received two units of blood.</sentence>
            <sentence id="3" paragraph_id="0" start_char_index="156" length="77">An endoscopy found a bleeding stomach ulcer, which was closed with two clips.</sentence>
            <sentence id="4" paragraph_id="0" start_char_index="234" length="77">The ulcer was attributed to daily naproxen, which weakens the stomach lining.</sentence>
            <sentence id="5" paragraph_id="0" start_char_index="312" length="62">Tests for the ulcer-causing bacterium H. pylori were negative.</sentence>
            <sentence id="6" paragraph_id="0" start_char_index="375" length="80">It was stopped permanently because further use could make the ulcer bleed again.</sentence>
            <sentence id="7" paragraph_id="0" start_char_index="456" length="66">She will take pantoprazole for eight weeks to help the ulcer heal.</sentence>
            <sentence id="8" paragraph_id="1" start_char_index="0" length="70">Her blood pressure tablet was stopped for two days and then restarted.</sentence>
            <sentence id="9" paragraph_id="1" start_char_index="71" length="41">She was eating normally by the third day.</sentence>
            <sentence id="10" paragraph_id="1" start_char_index="113" length="36">She received her yearly flu vaccine.</sentence>
            <sentence id="11" paragraph_id="2" start_char_index="0" length="72">For her knee arthritis, she can take acetaminophen, up to 3 grams a day.</sentence>
            <sentence id="12" paragraph_id="2" start_char_index="73" length="67">She was also referred for physical therapy and a steroid injection.</sentence>
            <sentence id="13" paragraph_id="2" start_char_index="141" length="54">An old scar on the left knee is from a childhood fall.</sentence>
            <sentence id="14" paragraph_id="2" start_char_index="196" length="32">She went home with her daughter.</sentence>
            <sentence id="15" paragraph_id="2" start_char_index="229" length="44">Her blood count will be checked in one week.</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="demo-2">
        <clinical_specialty>Cardiology</clinical_specialty>
        <patient_narrative>My father fainted twice last week and came home from the hospital with a pacemaker. He has never had heart trouble and it all happened very fast. Why did he need a pacemaker, and not just a change of medicine?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="146">Why did he need a pacemaker, and not just a change of medicine?</phrase>
        </patient_question>
        <clinician_question>Why did he need a pacemaker rather than a medication change?</clinician_question>
        <note_excerpt>
The patient is a 79-year-old man who was admitted after fainting twice at home. A scan of his head showed no bleeding. A cut above his eyebrow was closed with three stitches.

Monitoring showed complete heart block, with a pulse of 32 and pauses that explained his fainting. He took no medicines that slow the heart, and tests found no reversible cause. The cardiologist concluded that the heart's electrical pathway had worn out with age. Because drugs cannot repair this and a longer pause could be fatal, a permanent pacemaker was implanted. Afterward his pulse stayed above 60 and he had no more dizziness. An ultrasound showed that the heart muscle pumps normally.

His diabetes medication was changed to a once-daily tablet because of stomach upset. He was given a laxative for constipation. A physical therapist found him steady on the stairs.

He should keep the pacemaker wound dry for one week. The stitches above his eyebrow can come out in five days. He will need an eye examination this year. He went home with his son.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="79">The patient is a 79-year-old man who was admitted after fainting twice at home.</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="80" length="38">A scan of his head showed no bleeding.</sentence>
            <sentence id="3" paragraph_id="0" start_char_index="119" length="55">A cut above his eyebrow was closed with three stitches.</sentence>
            <sentence id="4" paragraph_id="1" start_char_index="0" length="98">Monitoring showed complete heart block, with a pulse of 32 and pauses that explained his fainting.</sentence>
            <sentence id="5" paragraph_id="1" start_char_index="99" length="78">He took no medicines that slow the heart, and tests found no reversible cause.</sentence>
            <sentence id="6" paragraph_id="1" start_char_index="178" length="85">The cardiologist concluded that the heart's electrical pathway had worn out with age.</sentence>
            <sentence id="7" paragraph_id="1" start_char_index="264" length="104">Because drugs cannot repair this and a longer pause could be fatal, a permanent pacemaker was implanted.</sentence>
            <sentence id="8" paragraph_id="1" start_char_index="369" length="65">Afterward his pulse stayed above 60 and he had no more dizziness.</sentence>
            <sentence id="9" paragraph_id="1" start_char_index="435" length="58">An ultrasound showed that the heart muscle pumps normally.</sentence>
            <sentence id="10" paragraph_id="2" start_char_index="0" length="84">His diabetes medication was changed to a once-daily tablet because of stomach upset.</sentence>
            <sentence id="11" paragraph_id="2" start_char_index="85" length="41">He was given a laxative for constipation.</sentence>
            <sentence id="12" paragraph_id="2" start_char_index="127" length="52">A physical therapist found him steady on the stairs.</sentence>
            <sentence id="13" paragraph_id="3" start_char_index="0" length="52">He should keep the pacemaker wound dry for one week.</sentence>
            <sentence id="14" paragraph_id="3" start_char_index="53" length="57">The stitches above his eyebrow can come out in five days.</sentence>
            <sentence id="15" paragraph_id="3" start_char_index="111" length="42">He will need an eye examination this year.</sentence>
            <sentence id="16" paragraph_id="3" start_char_index="154" length="26">He went home with his son.</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="demo-3">
        <clinical_specialty>Pediatric surgery</clinical_specialty>
        <patient_narrative>My ten-year-old had her appendix out and we were told she would be home in a few days. She ended up staying almost two weeks and had a tube put in her belly. Why did she have to stay so long?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="158">Why did she have to stay so long?</phrase>
        </patient_question>
        <clinician_question>Why was her hospital stay prolonged after the appendectomy?</clinician_question>
        <note_excerpt>
The patient is a 10-year-old girl who came in with three days of belly pain and vomiting. She had keyhole surgery that evening to remove her appendix. The appendix had already burst and spread infection inside her abdomen. Her pain was controlled with acetaminophen and ibuprofen.

Five days later her fever returned, and an ultrasound showed a pocket of pus in the pelvis. A drainage tube was placed to empty it. The fluid grew E. coli, a common bowel bacterium. She needed another week of intravenous antibiotics before the fever and drainage stopped and the tube could be removed. A final ultrasound showed that the pocket was gone.

Her asthma was quiet throughout the hospital stay. An itchy patch under the tape cleared with a mild cream. The hospital teacher helped her keep up with schoolwork. Her mother stayed with her each night.

She went home eating and walking well. She should stay out of gym class for two weeks. The surgeon will see her in one month.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="89">The patient is a 10-year-old girl who came in with three days of belly pain and vomiting.</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="90" length="60">She had keyhole surgery that evening to remove her appendix.</sentence>
            <sentence id="3" paragraph_id="0" start_char_index="151" length="71">The appendix had already burst and spread infection inside her abdomen.</sentence>
            <sentence id="4" paragraph_id="0" start_char_index="223" length="57">Her pain was controlled with acetaminophen and ibuprofen.</sentence>
            <sentence id="5" paragraph_id="1" start_char_index="0" length="91">Five days later her fever returned, and an ultrasound showed a pocket of pus in the pelvis.</sentence>
            <sentence id="6" paragraph_id="1" start_char_index="92" length="39">A drainage tube was placed to empty it.</sentence>
            <sentence id="7" paragraph_id="1" start_char_index="132" length="49">The fluid grew E. coli, a common bowel bacterium.</sentence>
            <sentence id="8" paragraph_id="1" start_char_index="182" length="119">She needed another week of intravenous antibiotics before the fever and drainage stopped and the tube could be removed.</sentence>
            <sentence id="9" paragraph_id="1" start_char_index="302" length="51">A final ultrasound showed that the pocket was gone.</sentence>
            <sentence id="10" paragraph_id="2" start_char_index="0" length="50">Her asthma was quiet throughout the hospital stay.</sentence>
            <sentence id="11" paragraph_id="2" start_char_index="51" length="56">An itchy patch under the tape cleared with a mild cream.</sentence>
            <sentence id="12" paragraph_id="2" start_char_index="108" length="56">The hospital teacher helped her keep up with schoolwork.</sentence>
            <sentence id="13" paragraph_id="2" start_char_index="165" length="38">Her mother stayed with her each night.</sentence>
            <sentence id="14" paragraph_id="3" start_char_index="0" length="38">She went home eating and walking well.</sentence>
            <sentence id="15" paragraph_id="3" start_char_index="39" length="47">She should stay out of gym class for two weeks.</sentence>
            <sentence id="16" paragraph_id="3" start_char_index="87" length="38">The surgeon will see her in one month.</sentence>
        </note_excerpt_sentences>
    </case>
</annotations>
