"""Words that look like the generic name of a drug."""

import re

# Generic names share endings by convention; the rest are common drugs that do not.
_DRUG_ENDINGS = """
afenib afil amide apine apride arabine asidone asone avir azepam azepoxide azine azodone azolam
azole azosin barbital bicin blastine buterol caine cept ciclib ciclovir cillin clovir codone conium
coxib curonium cycline dazole dipine dronate etanide fenac floxacin formin fungin gatran gliflozin
gliptin glutide grel grelor idine idone ipramine irudin lamine limus lukast mab micin mide morphone
mycin nacin olol olone omustine osin ovir oxacin oxetine parib parin penem pentin peridol phenidate
phine phrine phylline platin poside pramide prazole previr pril profen prost racetam ralazine ridone
ristine salazine sartan semide setron sone statin stigmine sulide tadine taxel tecan teplase terol
thiazide thromycin tidine tinib toin trexed triptan triptyline tropium uracil uvir vaptan virine
vudine xaban zapine zepine zide zodone zolid zosin
"""
_DRUG_NAMES = """
abiraterone acamprosate acetaminophen acetylcysteine adenosine allopurinol amantadine amikacin
amiodarone amphotericin anakinra anastrozole argatroban aspart aspirin atovaquone atropine aztreonam
baclofen benzonatate benztropine betahistine bisacodyl budesonide bupropion buspirone calcitonin
calcitriol carbidopa carvedilol cetirizine chlorthalidone cinacalcet citalopram codeine colchicine
colistin cyclosporine dantrolene degludec desmopressin detemir digoxin diltiazem diphenhydramine
disulfiram divalproex dobutamine docusate dofetilide donepezil dopamine doxepin dronedarone
empagliflozin entacapone eplerenone epoetin escitalopram ethambutol etomidate ezetimibe febuxostat
fenofibrate fentanyl filgrastim finasteride flecainide flumazenil fluticasone fomepizole
fondaparinux gabapentin gemfibrozil glargine glimepiride glucagon glyburide guaifenesin
hydromorphone hydroxychloroquine hydroxyurea hydroxyzine insulin isoniazid isosorbide ivabradine
ivermectin ketamine ketorolac labetalol lactulose lamotrigine letrozole levodopa levothyroxine
liothyronine lispro lithium loperamide mannitol meclizine melatonin meloxicam memantine meperidine
methadone methocarbamol methotrexate metolazone midodrine milrinone misoprostol mycophenolate
naloxone naltrexone naproxen nicotine nitroglycerin nitroprusside octreotide oseltamivir oxybutynin
oxytocin patiromer phenobarbital pregabalin probenecid propafenone propofol propylthiouracil
protamine rasburicase remdesivir rifampin rifaximin ropinirole sacubitril senna sertraline sevelamer
sotalol spironolactone sucralfate tacrolimus tamoxifen terbinafine terbutaline thiamine topiramate
tramadol tranexamic trimethoprim ursodiol valproate valproic varenicline vasopressin venlafaxine
verapamil warfarin zolpidem
"""
_DRUG = re.compile(
    rf"\b(?:[a-z]{{2,20}}(?:{'|'.join(_DRUG_ENDINGS.split())})|cef[a-z]{{4,}}|cephalexin"
    rf"|{'|'.join(_DRUG_NAMES.split())})\b"
)
_NOT_DRUGS = {"magazine", "cholesterol"}


def drug_mentions(text: str) -> list[re.Match[str]]:
    return [drug for drug in _DRUG.finditer(text) if drug[0] not in _NOT_DRUGS]
